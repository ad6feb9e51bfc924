"""A Streamlit app with ten widgets, an upload and a download."""

import streamlit as st

order, notes = st.tabs(["Order", "Notes"])
with order:
    answers = [
        st.text_input("Name"),
        st.number_input("Count", value=1),
        st.slider("Discount", 0, 100, 20),
        st.selectbox("Colour", ["Red", "Green", "Blue"]),
        "+".join(st.multiselect("Extras", ["Box", "Card", "Bow"])),
        st.radio("Post", ["Slow", "Fast"]),
        st.checkbox("Insured"),
        st.toggle("Gift"),
        st.select_slider("Size", ["S", "M", "L"]),
    ]
    upload = st.file_uploader("List")
with notes:
    answers.append(st.text_area("Note"))

if st.button("Compute"):
    answers.append(upload.getvalue().decode() if upload else "no file")
    result = ", ".join(str(answer) for answer in answers)
    st.text(f"Result: {result}")
    st.download_button("Download", result, "quote.txt")
